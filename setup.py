"""The package list. The rest of the metadata is in pyproject.toml."""

from pathlib import Path

from setuptools import find_namespace_packages, setup
from setuptools.command.build_py import build_py

PACKAGE = "orangecontrib.discovery"
# Top-level folders that are installed inside the package.
MAPPED = {f"{PACKAGE}.tutorials": "tutorials", f"{PACKAGE}.doc": "doc"}


class BuildWithHelp(build_py):
    """Render the manual as HTML, for F1, before the files are collected."""

    def run(self):
        import runpy

        runpy.run_path(str(Path(__file__).with_name("doc") / "build_html.py"), run_name="__main__")
        super().run()


setup(
    packages=[
        *find_namespace_packages(include=[f"{PACKAGE}*"], exclude=["*.__pycache__"]),
        *MAPPED,
    ],
    package_dir=MAPPED,
    package_data={
        "": ["*.svg"],
        f"{PACKAGE}.samples.data": ["*"],
        f"{PACKAGE}.tutorials": ["*.ows"],
        f"{PACKAGE}.doc": ["*.html", "*.css", "*/*.html", "images/*.png"],
    },
    include_package_data=False,
    cmdclass={"build_py": BuildWithHelp},
)
