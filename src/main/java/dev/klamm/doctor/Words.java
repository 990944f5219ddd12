package dev.klamm.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.klamm.ops.Quantities;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The phrases that findings share. */
final class Words {
    /** A finding names this many of its kind, however many there are. */
    static final int MAX_LISTED = 5;

    private static final Pattern NOT_PLAIN = Pattern.compile("[^\\w./:@+,-]");
    private static final HexFormat BYTE_ESCAPES = HexFormat.of().withPrefix("\\x");

    /** A terminal acts on a control character even between quotes, and shells differ on a backslash there. */
    private static final Pattern UNQUOTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}\\\\]");

    private Words() {}

    /** As in "1 topic is" and "2 topics are". */
    static String countAre(long count, String noun) {
        return Quantities.count(count, noun) + (count == 1 ? " is" : " are");
    }

    /** As in "broker 1" and "brokers 1, 2 and 3". */
    static String brokers(Collection<Integer> ids) {
        List<String> sorted = ids.stream().sorted().map(String::valueOf).toList();
        int last = sorted.size() - 1;
        return last == 0
                ? "broker " + sorted.get(0)
                : "brokers " + String.join(", ", sorted.subList(0, last)) + " and " + sorted.get(last);
    }

    static String brokersAre(Collection<Integer> ids) {
        return brokers(ids) + (ids.size() == 1 ? " is" : " are");
    }

    static String capitalized(String phrase) {
        return Character.toUpperCase(phrase.charAt(0)) + phrase.substring(1);
    }

    /** A topic's name needs no quotes, but one that begins with a hyphen would be taken for an option. */
    static String topicArgument(String name) {
        return name.startsWith("-") ? "-- " + name : name;
    }

    /** For a name that a client has chosen, as the last word of a command. */
    static String nameArgument(String name) {
        return (name.startsWith("-") ? "-- " : "") + shellWord(name);
    }

    /** People paste commands into a shell, and clients choose some of the names in them. */
    static String shellWord(String text) {
        if (!text.isEmpty() && !NOT_PLAIN.matcher(text).find()) {
            return text;
        } else if (UNQUOTABLE.matcher(text).find()) {
            String escaped = NOT_PLAIN
                    .matcher(text)
                    .replaceAll(match -> Matcher.quoteReplacement(
                            BYTE_ESCAPES.formatHex(match.group().getBytes(UTF_8))));
            return "$'" + escaped + "'";
        }
        return "'" + text.replace("'", "'\\''") + "'";
    }
}
