"""A side that is a server, whose cases are conversations."""

import os
import time
from functools import cached_property

from harness.config import READING_METHODS, read_conversation
from harness.conversations import Conversation, FromEnvironment
from harness.errors import ConfigError, PrerequisiteError
from harness.model import Output
from harness.sides.case_folder import CaseFolder, InputError
from harness.sides.command import CommandDriver
from harness.sides.driver import Driver, Identity
from harness.sides.ending import Ending
from harness.sides.launcher import Launcher
from harness.sides.placeholders import fill_words, names_in
from harness.sides.service.client import Client, Outgoing
from harness.sides.service.errors import PortLostError, ServiceError
from harness.sides.service.filling import USUAL_HEADERS
from harness.sides.service.listeners import free_port
from harness.sides.service.server import Server, pauses
from harness.sides.service.stand_ins import StandInTokens
from harness.sides.service.talking import Hiding, Talk

_PORTS_TO_TRY = 3
_SAME_FOR_EVERY_EXECUTION = {"port", "python", "root", "seed"}
_SAME_FOR_EVERY_CASE = {*_SAME_FOR_EVERY_EXECUTION, "tmp", "output"}


class ServiceDriver(Driver):
    """Starts the side's server, or finds it at its `url`, and sends it each case."""

    def __init__(self, launcher: Launcher) -> None:
        super().__init__(launcher)
        assert self.side.service is not None
        self._service = self.side.service
        self._seconds = float(launcher.suite.timeout)
        self._placeholders = names_in([self.side.command, self.side.env, self.side.cwd])
        self._server: Server | None = None
        self._origin: str | None = None
        """Known while the server is ready."""
        self._hiding: Hiding | None = None
        self._never_started: Ending | None = None
        self._has_started = False

    @cached_property
    def _keeps_its_server(self) -> bool:
        """Whether one server serves case after case. If not, each execution gets a new one."""
        if self._service.url is not None:
            return True
        # A server cannot outlast what it was given for one execution, such as a `{database}`.
        if self.side.database or self._placeholders - _SAME_FOR_EVERY_EXECUTION:
            return False
        return self._service.reset is not None or self.launcher.suite.isolation == "worker"

    def identity(self) -> Identity:
        return self._identity

    @cached_property
    def _identity(self) -> Identity:
        if self._service.url is not None:
            return Identity(call=self._service.url, entry_point=self._service.address)
        return CommandDriver(self.launcher).identity()

    def run(self, case: CaseFolder) -> Ending:
        conversation = self._conversation(case)
        if self._never_started is not None:
            return self._never_started
        hiding = self._hiding = self._hiding or Hiding(case.case.secret_names)
        files = {name: case.root / path for name, path in case.case.attachments}
        talk, problem, is_sound = Talk(conversation, files, hiding), "", False
        processor_seconds = None
        try:
            processor_seconds = self._hold(talk, case, hiding)
            is_sound = True
        except ServiceError as error:
            problem = hiding.text(os.fsencode(str(error)))
        finally:
            log = self._end_execution(is_sound=is_sound)
        ending = Ending(
            name="0" if is_sound else "",
            finished=is_sound,
            problem=problem,
            stderr=hiding.text(log),
            seconds=talk.seconds,
            processor_seconds=processor_seconds,
            outputs=talk.outputs,
            requests=tuple(talk.sent),
        )
        if not self._has_started and self._placeholders <= _SAME_FOR_EVERY_CASE:
            self._never_started = ending  # Or each case would wait for it again.
        return ending

    def hidden_in(self, output: Output) -> Output:
        assert self._hiding is not None
        return StandInTokens(self.launcher.scratch, self._hiding.stored).applied_to(output)

    def close(self) -> None:
        server, self._server, self._origin = self._server, None, None
        if server is not None:
            try:
                server.ask_to_stop()
            finally:
                server.close()

    def _conversation(self, case: CaseFolder) -> Conversation:
        """Whatever forbids it is found before its first request."""
        try:
            conversation = read_conversation(case.root, case.case)
        except ConfigError as error:
            raise InputError(str(error)) from None
        for part in conversation.parts():
            if isinstance(part, FromEnvironment) and not os.environ.get(part.name):
                raise PrerequisiteError(f"the case sends the variable {part.name}. Set it.")
        if self._service.url is not None and not self._service.writes:
            for method in sorted({r.method for r in conversation.requests} - {*READING_METHODS}):
                raise PrerequisiteError(
                    f"the case has a {method}, which may change the server at its `url`, so "
                    "nothing was sent. If that is meant, add `writes = true` to `service`."
                )
        return conversation

    def _hold(self, talk: Talk, case: CaseFolder, hiding: Hiding) -> float | None:
        """Returns the server's processor time for the requests, if the suite asks for it."""
        if self._origin is None:
            self._origin = self._start(case)
            self._has_started = True
            for stand_ins in hiding.all:
                stand_ins.set_origin(self._origin)
                if self.side.database:
                    stand_ins.set_database(str(case.provided["database"]))
        with Client(self._origin, self._seconds, self._server) as client:
            if self._service.reset is not None:
                _reset(client, self._service.reset)
            before = self._processor_seconds()
            talk.hold(client)
            after = self._processor_seconds()
        if self._server is not None:
            self._server.require_own_port()
        return None if before is None or after is None else max(0.0, after - before)

    def _processor_seconds(self) -> float | None:
        if self._server is None or self.launcher.suite.max_slowdown is None:
            return None
        return self._server.processor_seconds()

    def _end_execution(self, *, is_sound: bool) -> bytes:
        """Returns the server's log. After a fault, the next case gets a new server."""
        if self._server is None:
            return b""
        stays = is_sound and self._keeps_its_server
        log = self._server.take_log()
        if not stays:
            self.close()
        return log

    def _start(self, case: CaseFolder) -> str:
        """Returns the origin at which the server is ready."""
        origin = (self._service.url or self._launch_on_a_free_port(case)).lower().rstrip("/")
        if self._service.ready is not None:
            with Client(origin, self._seconds, self._server) as client:
                self._await_ready(client, self._service.ready)
        return origin

    def _launch_on_a_free_port(self, case: CaseFolder) -> str:
        """Another process can take a port between our choosing it and the server's binding it."""
        for _ in range(_PORTS_TO_TRY - 1):
            try:
                return self._launch(case)
            except PortLostError:
                self.close()
        return self._launch(case)

    def _launch(self, case: CaseFolder) -> str:
        launcher = self.launcher
        case.provided["port"] = port = free_port()
        cwd = launcher.cwd_for(case)
        name, *arguments = fill_words(self.side.command or (), case.lookup_exact)
        argv = [launcher.location.program(name, cwd), *arguments]
        if launcher.watch is not None:
            launcher.watch.saw_command(argv)
        own = {"PWD": str(cwd), "PYTHONUNBUFFERED": "1", **launcher.variables_for(case)}
        if self._keeps_its_server:
            own["TMPDIR"] = launcher.env["TMPDIR"]
        argv, env = launcher.wire(argv, own)
        self._server = Server(argv, cwd, env, port, launcher)
        return self._server.await_origin(self._seconds)

    def _await_ready(self, client: Client, path: str) -> None:
        last, waits = "gave no answer", pauses()
        while not client.is_late:
            try:
                status = client.send(_plain_request("GET", path)).status
                if 200 <= status < 300:
                    return
                last = f"answered {status}"
            except ServiceError:
                if trouble := self._server and self._server.trouble():
                    raise ServiceError(f"{trouble} before it was ready") from None
            time.sleep(next(waits))
        raise ServiceError(f"was not ready within {self._seconds:g} s: {path} {last}")


def _reset(client: Client, line: str) -> None:
    try:
        status = client.send(_plain_request(*line.split())).status
    except ServiceError as error:
        raise ServiceError(f"{error}, at its reset") from None
    if not 200 <= status < 300:
        raise ServiceError(f"answered {status} to its reset, `{line}`")


def _plain_request(method: str, path: str) -> Outgoing:
    return Outgoing(method, path.encode(), tuple(USUAL_HEADERS.items()))
