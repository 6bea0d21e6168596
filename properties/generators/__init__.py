"""Cases, strategies and checks that several topics share.

A case is JSON data, so that a report can store it. Most modules therefore pair a strategy that draws the data
with a function that builds the objects from it. A strategy is slow to build, so one that a `@st.composite`
draws from should be a constant or come from a `@cache`.

    For every topic
        bitstrings        bits as arrays and as tuples
        common_checks     overflow widths, aliasing and seeds
        lookalikes        pairs of points that collide under a weak key or hash
        growth            rising sizes, for the claims about time

    For the paper
        languages         instances of SAT, colouring, L* and small relations
        solved_instances  an instance with its first certificate, code and concept
        formulas          lists of CNF formulas
        concepts          the role `cert_concept`, and its cases
        pac_trials        hard distributions, and trials of a PAC learner
        fakes             codes and learners with which to test an Arthur
        soundness         attacks on an Arthur
        deciders          runs of the deciders of Prop 7.4 and Claim 9.2
        instance_files    cases from a formula or graph given by `--instance`

    For Fourier analysis and Kushilevitz–Mansour
        targets           Boolean functions with their exact spectra
        symbolic_sets     sets of columns of any size, for proofs
        function_files    cases from a function given by `--instance`
        restrictions      small restrictions of such a function
"""
