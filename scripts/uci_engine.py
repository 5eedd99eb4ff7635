"""The least that a script needs to have a UCI engine search."""

import subprocess
import sys


class UciEngine:
    def __init__(self, *command: str) -> None:
        pipe, self.name = subprocess.PIPE, command[0]
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)

    def send(self, *commands: str) -> None:
        print(*commands, sep="\n", file=self.process.stdin, flush=True)

    def search(self, fen: str, limit: str) -> list[str]:
        """What the engine printed, up to and with its `bestmove`."""
        assert self.process.stdout
        self.send(f"position fen {fen}", f"go {limit}")
        lines = []
        for line in self.process.stdout:
            lines.append(line)
            if line.startswith("bestmove"):
                return lines
        sys.exit(f"{self.name} has exited")

    def fresh_move(self, fen: str, limit: str) -> str:
        self.send("ucinewgame")
        return self.search(fen, limit)[-1].split()[1]
