/**
 * What is wrong with the cluster or at risk, for the overview and for {@code klamm doctor}. The {@link
 * dev.klamm.doctor.Doctor} gathers the {@link dev.klamm.doctor.ClusterFacts}, and the rules turn them into findings
 * with no I/O. A healthy cluster gets none, so a rule must stay silent on what ordinary load brings about.
 */
@NullMarked
package dev.klamm.doctor;

import org.jspecify.annotations.NullMarked;
