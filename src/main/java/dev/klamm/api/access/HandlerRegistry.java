package dev.klamm.api.access;

import dev.klamm.api.access.AccessControl.Guarded;
import dev.klamm.network.ApiBinding;
import dev.klamm.protocol.Api;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Collects all request handlers at startup. With ACLs on, it puts each behind its authorization. */
public final class HandlerRegistry {
    private final @Nullable AccessControl control;
    private final List<ApiBinding<?, ?>> bindings = new ArrayList<>();

    /** @param control null with ACLs off */
    public HandlerRegistry(@Nullable AccessControl control) {
        this.control = control;
    }

    public <Q, R> void add(Api<Q, R> api, ApiHandler<Q, R> handler) {
        bindings.add(new ApiBinding<>(api, control == null ? handler : new Guarded<>(control, api, handler)));
    }

    public List<ApiBinding<?, ?>> bindings() {
        return List.copyOf(bindings);
    }
}
