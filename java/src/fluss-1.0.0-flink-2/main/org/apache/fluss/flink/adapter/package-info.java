/**
 * Connector 1.0.0 reaches Flink through the classes of this package, and has them only in the form
 * for Flink 1.20. Ours take their places in the jars for Flink 2, so they keep their signatures.
 */
package org.apache.fluss.flink.adapter;
