"""What ends a conversation early. Each message goes on from the name of the side."""


class ServiceError(Exception):
    """The server gave no whole answer, so the case is inconclusive."""


class PortLostError(ServiceError):
    def __init__(self) -> None:
        super().__init__("lost its port to a process that it had not started, or that had left it")


class UnfilledError(Exception):
    """A request needs something that the side's earlier responses do not hold."""
