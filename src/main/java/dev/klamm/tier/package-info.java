/**
 * Tiered storage: closed segments in a directory or in S3. A partition's decisions are made on its replica's loop, and
 * all calls to the store run on this package's own threads. A broker without a store loads none of it.
 *
 * <p>Objects are written once, under a name that is never reused. One small znode for each partition, its head, names
 * the manifest. The manifest names the segments, and a segment's index lists its blocks, each with a checksum.
 */
@NullMarked
package dev.klamm.tier;

import org.jspecify.annotations.NullMarked;
