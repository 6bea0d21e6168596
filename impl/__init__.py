"""The algorithms. They share no code with `spec`, which judges them.

bits, wires, circuit           arrays of bits, and functions that also run on symbolic bits
language, verifier, universal  languages with verifiers: SAT, colouring and L*
lex                            the first certificate, by a SAT solver
code                           the error-correcting code
cert, uniform                  the concepts Cert_z and UnifCert_z
pac, online                    their learners
protocol                       Arthur, and the decider made of him
erratum                        the witnesses against the paper as printed
dimension                      VC and Littlestone dimension
targets, fourier               Boolean functions and their spectra
km, adaptive                   learning by membership queries
limits, metered                refusing hopeless work, and counting calls
kernels                        the loops that numba compiles
"""
