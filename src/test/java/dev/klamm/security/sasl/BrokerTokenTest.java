package dev.klamm.security.sasl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class BrokerTokenTest {
    private static final long LIFETIME_MS = 600_000;

    private final BrokerToken token = new BrokerToken(this::issue, this::nowMs);
    private long nowMs;
    private int requests;
    private boolean providerIsDown;
    private Runnable duringRequest = () -> {};

    @Test
    void oneTokenServesEveryLoginUntilItIsRenewedHalfwayThroughItsLifetime() throws IOException {
        assertThat(token.isRenewalDue()).isFalse();
        assertThat(token.get()).isEqualTo("token 1");

        nowMs = LIFETIME_MS / 2 - 1;
        assertThat(token.get()).isEqualTo("token 1");
        assertThat(token.isRenewalDue()).isFalse();

        nowMs++;
        assertThat(token.isRenewalDue()).isTrue();
        token.renew();
        assertThat(token.get()).isEqualTo("token 2");
        assertThat(token.isRenewalDue()).isFalse();
    }

    @Test
    void whileTheProviderIsDownTheTokenServesUntilItExpires() throws IOException {
        token.get();
        providerIsDown = true;
        nowMs = LIFETIME_MS - 1;
        token.renew();
        assertThat(token.get()).isEqualTo("token 1");
        assertThat(token.isRenewalDue()).isTrue();

        nowMs++;
        assertThatThrownBy(token::get).hasMessageContaining("the provider is down");
        assertThat(requests).as("no request within the pause").isEqualTo(2);

        providerIsDown = false;
        nowMs += BrokerToken.LEAST_PAUSE_MS;
        assertThat(token.get()).isEqualTo("token 3");
    }

    @Test
    void aLoginDoesNotWaitForARenewal() throws IOException {
        token.get();
        nowMs = LIFETIME_MS / 2;
        duringRequest = () -> CompletableFuture.runAsync(() -> assertThat(token)
                        .satisfies(same -> assertThat(same.get()).isEqualTo("token 1")))
                .join();

        token.renew();

        assertThat(token.get()).isEqualTo("token 2");
    }

    @Test
    void aRefusedTokenIsReplacedEarlyButKeptUntilThen() throws IOException {
        token.get();
        nowMs += BrokerToken.LEAST_PAUSE_MS;

        token.onRefused();

        assertThat(token.get()).isEqualTo("token 1");
        assertThat(token.isRenewalDue()).isTrue();
        token.renew();
        assertThat(token.get()).isEqualTo("token 2");
    }

    private long nowMs() {
        return nowMs;
    }

    private BrokerToken.Issued issue() throws IOException {
        requests++;
        duringRequest.run();
        if (providerIsDown) {
            throw new IOException("the provider is down");
        }
        return new BrokerToken.Issued("token " + requests, nowMs + LIFETIME_MS);
    }
}
