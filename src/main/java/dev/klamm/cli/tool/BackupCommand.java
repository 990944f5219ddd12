package dev.klamm.cli.tool;

import picocli.CommandLine.Command;

@Command(name = "backup")
record BackupCommand(CommandSession session) {}
