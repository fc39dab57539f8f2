"""Installing a module as another package's plugin."""

import textwrap


def install_plugin(project, group, name, target, source):
    """Gives the environment of a process that has it on its path."""
    module = target.partition(":")[0]
    project.write(f"site/{module}.py", textwrap.dedent(source))
    project.write(f"site/{module}-1.dist-info/METADATA", f"Name: {module}\nVersion: 1\n")
    project.write(f"site/{module}-1.dist-info/entry_points.txt", f"[{group}]\n{name} = {target}\n")
    return {"PYTHONPATH": str(project.root / "site")}
