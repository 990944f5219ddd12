/**
 * The commands that talk to a cluster, through Kafka's own clients. They run on the main thread.
 *
 * <p>A command is a picocli class whose constructor takes the {@link dev.klamm.cli.tool.CommandSession}, listed in
 * {@link dev.klamm.cli.tool.KlammCommand}. It prints records, which become tables or JSON, and throws whatever goes
 * wrong.
 */
@NullMarked
package dev.klamm.cli.tool;

import org.jspecify.annotations.NullMarked;
