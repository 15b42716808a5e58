"""Knowledge discovery for Orange: each subpackage is one method, usable from a script."""
