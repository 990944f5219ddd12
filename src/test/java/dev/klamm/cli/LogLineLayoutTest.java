package dev.klamm.cli;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.LoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxy;
import org.junit.jupiter.api.Test;

class LogLineLayoutTest {
    @Test
    void textFromAClientCannotBeginALine() {
        LoggingEvent event = new LoggingEvent();
        event.setTimeStamp(86_400_000L + 61_005);
        event.setLevel(Level.WARN);
        event.setLoggerName("dev.klamm.group.Group");
        event.setMessage("group a\r\nERROR forged");
        event.setThrowableProxy(new ThrowableProxy(new IllegalStateException("b\nERROR forged")));

        var lines = new LogLineLayout().doLayout(event).lines().toList();

        assertThat(lines.get(0)).isEqualTo("1970-01-02T00:01:01.005Z WARN Group: group a\\u000d\\nERROR forged");
        assertThat(lines.subList(1, lines.size())).isNotEmpty().allMatch(line -> line.startsWith("\t"));
    }
}
