package dev.klamm.cli.tool;

import picocli.CommandLine.Command;

@Command(name = "restore")
record RestoreCommand(CommandSession session) {}
