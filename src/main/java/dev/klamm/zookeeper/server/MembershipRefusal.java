package dev.klamm.zookeeper.server;

import org.apache.kafka.common.protocol.Errors;

/** Why a change of the ensemble's members was not made, or is not known to be made, and what to do about it. */
public final class MembershipRefusal extends Exception {
    private static final long serialVersionUID = 1;

    private final Errors error;
    private final String problem;
    private final String fix;

    public MembershipRefusal(Errors error, String problem, String fix) {
        super(problem + " " + fix);
        this.error = error;
        this.problem = problem;
        this.fix = fix;
    }

    public Errors error() {
        return error;
    }

    public String problem() {
        return problem;
    }

    public String fix() {
        return fix;
    }
}
