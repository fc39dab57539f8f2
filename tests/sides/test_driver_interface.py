"""A kind of side, added from outside."""

from tests.support.plugins import install_plugin

TOY = """
    from harness.sides.driver import Driver
    from harness.sides.ending import Ending

    class Times(Driver):
        def start(self):
            self.factor = self.side.plugin["times"]

        def run(self, case):
            product = case.lookup("json") * self.factor
            return Ending(name="0", finished=True, result=b"%d" % product, result_is_json=True)

        def close(self):
            (self.launcher.location.root / "closed").touch()
"""
SUITE = 'corpus = "cases.jsonl"\nlegacy.times = 2\n'


def install(project, source=TOY):
    return install_plugin(project, "harness.drivers", "times", "toy:Times", source)


def test_it_is_compared_with_a_side_of_another_kind_and_frozen(project):
    env = install(project)
    project.lines(0, 2, 3)
    project.function("new", "return x * x")
    project.configure(
        SUITE + 'rewrite.function = "new:f"\nargs = ["{json}"]\nbaseline = "snapshot"'
    )
    assert project.harness("freeze", env=env).code == 0
    assert (project.root / "closed").exists()
    for more in ([], ["--live", "--jobs", "2"]):
        done = project.run(*more, env=env)
        assert done.causes == {"1": None, "2": None, "3": "logic_fidelity_gap"}


def test_two_sides_with_one_setting_are_the_same_code(project):
    env = install(project)
    project.lines(1, 2)
    project.configure(SUITE + "rewrite.times = 2")
    assert project.run(env=env).cause == "same_code"
    project.configure(SUITE + "rewrite.times = 3")
    assert project.run(env=env).cause == "logic_fidelity_gap"


def test_a_class_that_is_no_driver_is_refused(project):
    project.lines(1, 2)
    project.configure(SUITE + "rewrite.times = 3")
    done = project.run(env=install(project, TOY.replace("def run", "def go")))
    assert done.code == 2
    assert "the plugin for `times` is not a `Driver`" in done.stderr
