"""`harness init`."""


def test_init_writes_a_project_that_passes_and_overwrites_nothing(project):
    assert project.harness("init").code == 0
    assert project.run().code == 0
    project.write("tolerances.toml", "version = 1")
    assert project.run().code == 1
    (project.root / "harness.toml").unlink()
    assert project.harness("init").code == 2
    assert project.read("tolerances.toml") == "version = 1"
    assert not (project.root / "harness.toml").exists()
