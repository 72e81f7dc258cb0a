"""The parts of `grice eval cooperation`. Nothing that judges a reply here is used in steering one."""
