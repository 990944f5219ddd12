/**
 * The remote tier: closed segments in a directory or in S3. A partition's decisions are made on its replica's loop, and
 * all that waits for the store runs on this package's own threads. A broker without a store loads none of it.
 *
 * <p>Objects are written once, under a name that is never used again. One small znode for each partition names the
 * manifest, the manifest names the segments, and a segment's index vouches for its bytes, each with a checksum.
 */
@NullMarked
package dev.klamm.tier;

import org.jspecify.annotations.NullMarked;
