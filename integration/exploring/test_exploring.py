"""`harness explore` on another language, and on libraries that really differ."""

import json
import re
import socket

import markdown
import orjson
import pytest
from markdown_it import MarkdownIt

from tests.support.scratch import require


def explore(project):
    done = project.harness("explore", "--seed", 1, "--jobs", 1, "--budget", 240, "--to", "f.jsonl")
    assert done.code == 1, done.text
    return [json.loads(line) for line in project.read("f.jsonl").split("\n") if line]


def test_a_planted_fault_in_a_node_command(project):
    project.function("old", 'return {"free": x["cents"] >= 7350}')
    project.write(
        "new.js",
        """
        const order = JSON.parse(require("fs").readFileSync(process.argv[2], "utf8"));
        console.log(JSON.stringify({ free: order.cents > 7350 }));
        """,
    )
    project.lines({"cents": 1200})
    project.configure(f"""
        corpus = "cases.jsonl"
        result = "result.json"
        legacy = {{ function = "old:f", args = ["{{json}}"] }}
        rewrite.command = "{require("node")} new.js {{input}}"
    """)
    assert {"cents": 7350} in explore(project)


def test_the_sides_cannot_reach_a_server_on_this_machine(project):
    with socket.create_server(("127.0.0.1", 0)) as server:
        knock = f"import socket\nsocket.socket().connect_ex({server.getsockname()})\n"
        project.functions(f"{knock}return 1", f"{knock}return 2 - 1", cases=[True])
        done = project.harness("explore", "--budget", 240)
        assert "could not be blocked" not in done.stdout, "prerequisite missing: user namespaces"
        assert done.code == 0
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_json_against_orjson(project):
    project.functions(
        "return json.loads(x)",
        "import orjson\nreturn orjson.loads(x)",
        cases=['{"a": [1, 2.5, "b"]}', "[true, null]", "17"],
    )
    assert project.run().code == 0
    finds = explore(project)
    for text in finds:
        try:
            assert repr(orjson.loads(text)) != repr(json.loads(text))
        except orjson.JSONDecodeError:
            json.loads(text)
    assert min(map(len, finds)) <= 20


def test_two_markdown_libraries(project):
    project.functions(
        "import markdown\nreturn markdown.markdown(x)",
        "import markdown_it\nreturn markdown_it.MarkdownIt().render(x)",
        'result = "page.html"\nisolation = "worker"',
        cases=["# Title\n\nSome *stress* here.", "- one\n- two", "A [link](a.html) and `code`."],
    )
    assert project.run().code == 0
    finds = explore(project)
    for text in finds:
        pages = markdown.markdown(text), MarkdownIt().render(text)
        assert len({re.sub(r"\n+$", "", page) for page in pages}) == 2
    assert min(map(len, finds)) <= 6
