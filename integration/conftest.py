from tests.conftest import project

__all__ = ["project"]
