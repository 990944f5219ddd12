package dev.klamm.protocol;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import org.apache.kafka.common.errors.InvalidRegularExpression;

/** A regular expression from a client, in RE2's syntax. Matching takes linear time, and compiling bounded memory. */
public final class ClientPattern {
    private static final int MAX_EXPANDED_CHARS = 5000;
    /** RE2/J recurses for each step of a match that consumes no character, so more could overflow the stack. */
    private static final int MAX_EMPTY_STEPS = 2500;
    /** Case folding in RE2/J loops forever on some letters from this code point on, which are newer than its tables. */
    private static final int FIRST_UNFOLDABLE = 0x1C80;
    /** Matches {n} or {m,n}. After a group or an empty {@code \Q\E}, it may multiply earlier counts. */
    private static final Pattern REPETITION = Pattern.compile("([)E]?)\\{(?:\\d+,)?(\\d+),?}");

    private static final Pattern ANCHOR = Pattern.compile("[$^]|\\\\[bBAz]");
    private static final Pattern IGNORE_CASE = Pattern.compile("\\(\\?[imsU]*i");
    private static final Pattern HEX_ESCAPE = Pattern.compile("\\\\x\\{0*([0-9a-fA-F]{1,6})}");

    private final Pattern pattern;

    private ClientPattern(Pattern pattern) {
        this.pattern = pattern;
    }

    /** Throws {@link InvalidRegularExpression} with the cause. */
    public static ClientPattern compile(String expression) {
        if (expandedChars(expression) > MAX_EXPANDED_CHARS || emptySteps(expression) > MAX_EMPTY_STEPS) {
            throw new InvalidRegularExpression("The expression is too large with its {n} repetitions written out.");
        }
        if (IGNORE_CASE.matcher(expression).find() && namesUnfoldable(expression)) {
            throw new InvalidRegularExpression("An expression with (?i) may name no character from U+1C80 on.");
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

    /** Whether a part of the text matches. */
    public boolean isFoundIn(String text) {
        return pattern.matcher(text).find();
    }

    public Pattern compiled() {
        return pattern;
    }

    /** The number of instructions, which bounds the work for each character of a text. */
    public int size() {
        return pattern.programSize();
    }

    /**
     * An upper bound on the length after RE2/J expands repetitions, which for a few nested ones would fill the heap. It
     * needs no parser: a count that may apply to a group is assumed to apply to everything before it.
     */
    private static double expandedChars(String expression) {
        double chars = 0;
        int position = 0;
        for (var counts = REPETITION.matcher(expression); counts.find(); position = counts.end()) {
            double count = Math.max(1, Double.parseDouble(counts.group(2)));
            chars += counts.end() - position;
            chars = counts.group(1).isEmpty() ? chars + count : chars * count;
        }
        return chars + expression.length() - position;
    }

    /** Bounds the steps that consume no character, as {@link #expandedChars} does. An anchor counts as a group. */
    private static double emptySteps(String expression) {
        String marked = ANCHOR.matcher(expression).replaceAll(")");
        double steps = 0;
        int position = 0;
        for (var counts = REPETITION.matcher(marked); counts.find(); position = counts.end()) {
            steps += operatorSteps(marked.substring(position, counts.end())) + 1;
            steps *= counts.group(1).isEmpty() ? 1 : Math.max(1, Double.parseDouble(counts.group(2)));
        }
        return steps + operatorSteps(marked.substring(position));
    }

    private static int operatorSteps(String text) {
        return text.chars()
                .map(character -> switch (character) {
                    case '(', '*' -> 2;
                    case ')', '?', '+', '|' -> 1;
                    default -> 0;
                })
                .sum();
    }

    /** Ranges need no expansion: one that contains an unfoldable letter ends at or above {@link #FIRST_UNFOLDABLE}. */
    private static boolean namesUnfoldable(String expression) {
        for (var escapes = HEX_ESCAPE.matcher(expression); escapes.find(); ) {
            if (Integer.parseInt(escapes.group(1), 16) >= FIRST_UNFOLDABLE) {
                return true;
            }
        }
        return expression.chars().anyMatch(character -> character >= FIRST_UNFOLDABLE);
    }
}
