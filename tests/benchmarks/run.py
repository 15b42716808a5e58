"""Run the benchmarks, each in a process of its own, and write their tables into doc/benchmarks."""

import argparse
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
PAGES = HERE.parents[1] / "doc" / "benchmarks"
RESULTS = re.compile(r"(?<=<!-- results -->\n).*(?=<!-- end -->)", re.DOTALL)


def main():
    known = sorted(page.stem for page in PAGES.glob("*.md"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder described in doc/benchmarks.md")
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(known)}; all by default")
    arguments = parser.parse_args()
    for name in arguments.names or known:
        command = [sys.executable, "-X", "utf8", str(HERE / f"bench_{name}.py"), arguments.data]
        tables = subprocess.run(
            command, stdout=subprocess.PIPE, encoding="utf-8", check=True
        ).stdout
        print(f"# {name}\n\n{tables}", flush=True)
        page = PAGES / f"{name}.md"
        before, after = RESULTS.split(page.read_text("utf-8"))
        page.write_text(f"{before}\n{tables}{after}", "utf-8")


if __name__ == "__main__":
    main()
