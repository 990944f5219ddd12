package dev.klamm.protocol;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import org.apache.kafka.common.errors.InvalidRegularExpression;

/** A regular expression from a client, in RE2's syntax. Matching takes linear time, and compiling bounded memory. */
public final class ClientPattern {
    /** Matching recurses along the written-out expression, so a longer one could overflow the stack. */
    private static final int MAX_EXPANDED_CHARS = 5000;
    /** After a group, or an empty quotation, a count may repeat other counts. */
    private static final Pattern COUNT = Pattern.compile("([)E]?)\\{(?:\\d+,)?(\\d+),?}");

    private final Pattern pattern;

    private ClientPattern(Pattern pattern) {
        this.pattern = pattern;
    }

    /** Throws {@link InvalidRegularExpression} with the cause. */
    public static ClientPattern compile(String expression) {
        if (expandedChars(expression) > MAX_EXPANDED_CHARS) {
            throw new InvalidRegularExpression("The expression is too large with its {n} repetitions written out.");
        }
        try {
            return new ClientPattern(Pattern.compile(expression));
        } catch (PatternSyntaxException e) {
            throw new InvalidRegularExpression("The expression is not valid: " + e.getDescription() + ".");
        } catch (StackOverflowError e) {
            throw new InvalidRegularExpression("The expression is nested too deeply.");
        }
    }

    /** Whether all of the text matches. */
    public boolean matches(String text) {
        return pattern.matches(text);
    }

    /**
     * RE2/J writes repetitions out, so that a few nested ones would fill the heap. This upper bound needs no parser: a
     * count that may apply to a group is taken to apply to all before it.
     */
    private static double expandedChars(String expression) {
        double chars = 0;
        int position = 0;
        for (var counts = COUNT.matcher(expression); counts.find(); position = counts.end()) {
            double count = Math.max(1, Double.parseDouble(counts.group(2)));
            chars += counts.end() - position;
            chars = counts.group(1).isEmpty() ? chars + count : chars * count;
        }
        return chars + expression.length() - position;
    }
}
