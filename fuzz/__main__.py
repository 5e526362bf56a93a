"""Coverage-guided fuzzing: `python -m fuzz clp -max_total_time=60`. Options after the format are libFuzzer's."""

import sys
from pathlib import Path
from tempfile import mkdtemp

import atheris

with atheris.instrument_imports(include=["courteous"]):
    import courteous.checking  # noqa: F401
    from courteous.compiler.syntax import brml_reader, brml_writer, clp_writer, kif_writer  # noqa: F401
    from fuzz.targets import exercise, seeds

_, format, *options = sys.argv
corpus = Path(mkdtemp(prefix="courteous-corpus-"))
for number, seed in enumerate(seeds(format)):
    (corpus / str(number)).write_bytes(seed)
atheris.Setup([sys.argv[0], str(corpus), "-timeout=20", *options], lambda data: exercise(data, format))
atheris.Fuzz()
