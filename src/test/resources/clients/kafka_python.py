"""kafka-python for ThirdPartyClientsIT, which describes the arguments. The client guesses the broker's version itself."""

import itertools
import sys

from kafka import KafkaConsumer, KafkaProducer


def produce(broker, topic, codec):
    producer = KafkaProducer(bootstrap_servers=broker, acks="all", compression_type=None if codec == "none" else codec)
    answers = [producer.send(topic, line.rstrip("\n").encode()) for line in sys.stdin]
    for answer in answers:
        answer.get(timeout=60)
    producer.close()


def consume(broker, topic, group, count):
    consumer = KafkaConsumer(
        topic, bootstrap_servers=broker, group_id=group, auto_offset_reset="earliest", enable_auto_commit=False
    )
    for record in itertools.islice(consumer, int(count)):
        print(record.value.decode())
    consumer.commit()
    consumer.close()


{"produce": produce, "consume": consume}[sys.argv[1]](*sys.argv[2:])
