package dev.klamm.cli.tool;

import picocli.CommandLine.Command;

@Command(name = "zookeeper")
record ZooKeeperCommand(CommandSession session) {}
