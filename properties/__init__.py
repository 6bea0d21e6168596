"""The claims: each joins a lemma of `spec`, generators and an algorithm of `impl`."""
