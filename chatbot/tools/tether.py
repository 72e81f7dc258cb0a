"""Run a command for as long as another process lives: tether.py PID COMMAND...

A server that hangs never sees its input close, and a killed Grice cannot end it. This is run as a script, as the leader
of a new process group, and takes that whole group with it.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress

POLL_S = 0.2

if __name__ == "__main__":
    try:
        server = subprocess.Popen(sys.argv[2:])
        while os.getppid() == int(sys.argv[1]) and server.poll() is None:
            with suppress(subprocess.TimeoutExpired):
                server.wait(POLL_S)
    except OSError as error:
        print(error, file=sys.stderr, flush=True)
    finally:
        os.killpg(os.getpid(), signal.SIGKILL)
