"""A real subject: boofun, through the adapters in examples/."""


def test_its_transform_passes_and_its_search_is_refuted(lemmacheck, root):
    adapters = root / "examples/boofun_subjects.py"
    options = [f"--impl={role}={adapters}:{role}" for role in ("spectrum", "heavy_coefficients")]
    report = lemmacheck("check", "--profile=quick", "--jobs=1", *options, "--json", status=1)
    claims = {claim["id"]: claim for claim in report["claims"]}
    assert claims["fourier.spectrum"]["verdict"] == "holds"
    assert claims["km.heavy-coefficients"]["counterexample"]["message"] == "it misses a heavy set"
