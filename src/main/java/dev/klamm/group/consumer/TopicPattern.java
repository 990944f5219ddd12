package dev.klamm.group.consumer;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A subscription by regular expression, in RE2's syntax, which matches in linear time. */
final class TopicPattern {
    /** RE2/J spells out counted repeats, so that 25 characters could otherwise take a billion instructions. */
    private static final int MAX_EXPANDED_LENGTH = 5000;

    /** Its compiler recurses into groups. */
    private static final int MAX_GROUPS = 250;

    private static final Pattern COUNTED_REPEAT = Pattern.compile("(\\)|\\\\E)?\\{(?:\\d*,)?(\\d{1,9}),?\\}");

    private TopicPattern() {}

    /** What is wrong with the expression, if anything. */
    static @Nullable String faultIn(String regex) {
        if (expandedLength(regex) > MAX_EXPANDED_LENGTH
                || regex.chars().filter(c -> c == '(').count() > MAX_GROUPS) {
            return "The regular expression is too large. Shorten it, or write + or * in place of counted repeats.";
        }
        try {
            Pattern.compile(regex);
            return null;
        } catch (PatternSyntaxException e) {
            return "The regular expression is not valid in RE2's syntax: " + e.getDescription() + ".";
        }
    }

    /** The topics whose whole name matches, in order. This is the only place where a pattern turns into topics. */
    static List<String> match(String regex, Topics topics) {
        Pattern pattern = Pattern.compile(regex);
        return topics.names().stream().filter(pattern::matches).sorted().toList();
    }

    /** An upper bound that needs no parser: a repeat that may apply to a group is taken to apply to all before it. */
    private static long expandedLength(String regex) {
        long length = 0;
        int position = 0;
        Matcher repeat = COUNTED_REPEAT.matcher(regex);
        while (length <= MAX_EXPANDED_LENGTH && repeat.find()) {
            int count = Math.max(1, Integer.parseInt(repeat.group(2)));
            length += repeat.end() - position;
            length = repeat.group(1) == null ? length + count : length * count;
            position = repeat.end();
        }
        return length + regex.length() - position;
    }
}
