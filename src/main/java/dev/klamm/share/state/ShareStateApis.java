package dev.klamm.share.state;

import java.util.List;

/** The five requests about share state. */
public final class ShareStateApis {
    private static final ShareStateApi<?, ?, ?, ?> INITIALIZE = new InitializeStateApi();
    private static final ShareStateApi<?, ?, ?, ?> READ = new ReadStateApi();
    private static final ShareStateApi<?, ?, ?, ?> WRITE = new WriteStateApi();
    private static final ShareStateApi<?, ?, ?, ?> DELETE = new DeleteStateApi();
    private static final ShareStateApi<?, ?, ?, ?> SUMMARIZE = new SummarizeStateApi();

    public static final List<ShareStateApi<?, ?, ?, ?>> ALL = List.of(INITIALIZE, READ, WRITE, DELETE, SUMMARIZE);

    private ShareStateApis() {}

    static ShareStateApi<?, ?, ?, ?> of(StateOperation operation) {
        if (operation instanceof StateOperation.Write) {
            return WRITE;
        } else if (operation instanceof StateOperation.Read) {
            return READ;
        } else if (operation instanceof StateOperation.Summarize) {
            return SUMMARIZE;
        }
        return operation instanceof StateOperation.Initialize ? INITIALIZE : DELETE;
    }
}
