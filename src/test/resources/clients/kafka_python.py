"""kafka-python for ThirdPartyClientsIT, which describes the arguments.

A first argument such as 0.9 pins the client to that release of Kafka. Without it, the client guesses the broker's.
"""

import itertools
import sys

from kafka import KafkaConsumer, KafkaProducer

arguments = sys.argv[1:]
pinned = tuple(map(int, arguments.pop(0).split("."))) if arguments[0][0].isdigit() else None


def produce(broker, topic, codec):
    producer = KafkaProducer(
        bootstrap_servers=broker, api_version=pinned, acks="all", compression_type=None if codec == "none" else codec
    )
    answers = [producer.send(topic, line.rstrip("\n").encode()) for line in sys.stdin]
    for answer in answers:
        answer.get(timeout=60)
    producer.close()


def consume(broker, topic, group, count):
    consumer = KafkaConsumer(
        topic,
        bootstrap_servers=broker,
        api_version=pinned,
        group_id=group,
        auto_offset_reset="earliest",
        enable_auto_commit=False,
    )
    for record in itertools.islice(consumer, int(count)):
        print(record.value.decode())
    consumer.commit()
    consumer.close()


{"produce": produce, "consume": consume}[arguments[0]](*arguments[1:])
