"""A made-up shop on the standard library's server. `FAULT` in its environment plants a fault."""

from pathlib import Path

SERVER = Path(__file__).with_name("shop_server.py")
ORDER = """
# @name create
POST /orders
Content-Type: application/json

{"item": "pen", "count": 2}

###
GET /orders/{{create.response.body.$.id}}
"""
RESET = ', reset = "POST /reset"'


def side(name, folder, more=RESET):
    command = f'["{{python}}", "-S", "{folder}/app.py", "{{port}}"]'
    return f"{name}.service = {{ command = {command}{more} }}\n"


def shops(project, cases, suite="", *, more=RESET, fault="", **options):
    """Two copies of the shop, of which the rewrite has the fault. `cases` are files by name."""
    for folder in ("old", "new"):
        project.write(f"{folder}/app.py", SERVER.read_bytes())
    for name, content in cases.items():
        project.write(f"requests/{name}" if "." in name else f"requests/{name}.http", content)
    sides = side("legacy", "old", more) + side("rewrite", "new", more)
    project.configure(
        f'corpus = "requests"\n{sides}rewrite.env.FAULT = "{fault}"\n{suite}', **options
    )


def by_case(finished):
    return {case["case"]: case for case in finished.report["cases"]}


def changes(case):
    return [(d["output"], d["path"], d["legacy"], d["rewrite"]) for d in case["differences"]]
