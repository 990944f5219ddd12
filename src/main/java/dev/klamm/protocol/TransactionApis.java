package dev.klamm.protocol;

import static dev.klamm.protocol.Apis.generated;

import org.apache.kafka.common.message.AddOffsetsToTxnRequestData;
import org.apache.kafka.common.message.AddOffsetsToTxnResponseData;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData;
import org.apache.kafka.common.message.DescribeProducersRequestData;
import org.apache.kafka.common.message.DescribeProducersResponseData;
import org.apache.kafka.common.message.DescribeTransactionsRequestData;
import org.apache.kafka.common.message.DescribeTransactionsResponseData;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.message.EndTxnResponseData;
import org.apache.kafka.common.message.ListTransactionsRequestData;
import org.apache.kafka.common.message.ListTransactionsResponseData;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData;

/** The requests of transactions, declared as in {@link Apis}. */
public final class TransactionApis {
    public static final Api<AddPartitionsToTxnRequestData, AddPartitionsToTxnResponseData> ADD_PARTITIONS_TO_TXN =
            generated(24, "AddPartitionsToTxn", 0, 5, 3);
    public static final Api<AddOffsetsToTxnRequestData, AddOffsetsToTxnResponseData> ADD_OFFSETS_TO_TXN =
            generated(25, "AddOffsetsToTxn", 0, 4, 3);
    public static final Api<EndTxnRequestData, EndTxnResponseData> END_TXN = generated(26, "EndTxn", 0, 5, 3);
    public static final Api<WriteTxnMarkersRequestData, WriteTxnMarkersResponseData> WRITE_TXN_MARKERS =
            generated(27, "WriteTxnMarkers", 1, 2, 1);
    public static final Api<DescribeProducersRequestData, DescribeProducersResponseData> DESCRIBE_PRODUCERS =
            generated(61, "DescribeProducers", 0, 0, 0);
    public static final Api<DescribeTransactionsRequestData, DescribeTransactionsResponseData> DESCRIBE_TRANSACTIONS =
            generated(65, "DescribeTransactions", 0, 0, 0);
    public static final Api<ListTransactionsRequestData, ListTransactionsResponseData> LIST_TRANSACTIONS =
            generated(66, "ListTransactions", 0, 2, 0);

    private TransactionApis() {}
}
