"""Signals and child processes under `shaderbreak run`."""

import fcntl
import os
import shlex
import signal
import subprocess
import sys
import termios
import unittest
from pathlib import Path

from harness import CLI, Case, subject, wait_until

# Says when it is ready, then names each signal until it has had SIGTERM.
LISTENER = """
import signal
heard = {signal.Signals["SIG" + name] for name in "HUP INT QUIT USR1 USR2 TERM".split()}
signal.pthread_sigmask(signal.SIG_BLOCK, heard)
print("ready", flush=True)
while (number := signal.sigwait(heard)) != signal.SIGTERM:
    print(int(number), flush=True)
raise SystemExit(9)
"""
LISTEN = [sys.executable, "-c", LISTENER]


def is_running(pid: int) -> bool:
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


def default_signals() -> None:
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        signal.signal(number, signal.SIG_DFL)


class Processes(Case):
    def launch(self, *command: str, **options: object) -> subprocess.Popen:
        return self.start([CLI, "run", *command], **({"preexec_fn": default_signals} | options))

    def test_signals_reach_the_command(self) -> None:
        run = self.launch(*LISTEN)
        run.stdout.readline()
        for name in ("HUP", "INT", "QUIT", "USR1", "USR2"):
            number = signal.Signals["SIG" + name]
            run.send_signal(number)
            self.assertEqual(int(run.stdout.readline()), number)
        run.terminate()
        self.finish(run, 9)

    def test_ctrl_c_reaches_the_command_once(self) -> None:
        def take_terminal() -> None:
            default_signals()
            fcntl.ioctl(0, termios.TIOCSCTTY, 0)

        keyboard, terminal = os.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        run = self.launch(*LISTEN, stdin=terminal, start_new_session=True, preexec_fn=take_terminal)
        run.stdout.readline()
        # Held still, so that a copy could not merge with the terminal's own signal.
        run.send_signal(signal.SIGSTOP)
        os.waitpid(run.pid, os.WUNTRACED)
        os.write(keyboard, b"\x03")
        self.assertEqual(int(run.stdout.readline()), signal.SIGINT)
        run.send_signal(signal.SIGCONT)
        run.terminate()
        self.finish(run, 9)
        self.assertEqual(self.out, "")

    def test_an_interrupted_run_sums_up_and_ends_as_the_command_did(self) -> None:
        run = self.launch("sh", "-c", f"{shlex.join(subject())}; echo; exec sleep 200")
        run.stdout.readline()
        run.send_signal(signal.SIGINT)
        self.assertIn("1 hit at 1 site", self.finish(run, -signal.SIGINT))

    def test_a_signal_reaches_what_a_killed_script_leaves(self) -> None:
        run = self.launch("sh", "-c", "sleep 200 >&- 2>&- & echo $!; wait")
        child = int(run.stdout.readline())
        run.terminate()
        self.finish(run, 143)
        self.assertFalse(is_running(child))

    def test_killing_the_run_kills_the_command(self) -> None:
        run = self.launch("sh", "-c", "echo $$; exec sleep 200")
        command = int(run.stdout.readline())
        run.kill()
        wait_until(lambda: not is_running(command))

    def test_a_child_that_outlives_its_launcher_counts(self) -> None:
        script = f"(while kill -0 $$; do sleep 0.05; done; setsid {shlex.join(subject())}) &"
        self.assertIn("1 hit at 1 site", self.run_cli(1, "sh", "-c", script))

    def test_an_interrupted_wait_is_no_pass(self) -> None:
        run = self.launch("sh", "-c", f"{shlex.join(subject(bad=0))}; sleep 200 &")
        self.assertTrue(any("waiting for processes" in line for line in run.stderr))
        run.terminate()
        self.assertIn("interrupted", self.finish(run, 143))

    def test_no_wait_leaves_a_daemon_alone(self) -> None:
        script = f"{shlex.join(subject(bad=0))}; sleep 200 >&- 2>&- & echo $!"
        self.run_cli(0, "--no-wait", "sh", "-c", script)
        self.assertTrue(is_running(int(self.out)))
        os.kill(int(self.out), signal.SIGKILL)


unittest.main()
