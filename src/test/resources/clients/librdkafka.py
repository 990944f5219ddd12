"""librdkafka, through confluent-kafka, for LibrdkafkaIT. Each verb prints its findings, one on each line."""

import sys
import urllib.request

from confluent_kafka import Consumer, Producer


def consumer(broker, group, protocol):
    return Consumer({
        "bootstrap.servers": broker,
        "group.id": group,
        "group.protocol": protocol,
        "auto.offset.reset": "earliest",
        "enable.auto.commit": False,
        "isolation.level": "read_committed",
        "fetch.wait.max.ms": 50,
    })


def take(reader, count):
    messages = []
    while len(messages) < count:
        for message in reader.consume(count - len(messages), timeout=0.05):
            if message.error():
                raise RuntimeError(message.error())
            messages.append(message)
    return messages


def share(broker, topic, count):
    """A member reads all and commits. A second one joins by pattern, and leaves. Prints what the first went through."""
    first = consumer(broker, topic, "consumer")
    revoked = []
    first.subscribe([topic], on_revoke=lambda _, partitions: revoked.extend(partitions))
    take(first, int(count))
    first.commit(asynchronous=False)
    total = len(first.assignment())

    second = consumer(broker, topic, "consumer")
    second.subscribe([f"^{topic}.*"])
    while not second.assignment():
        assert first.poll(0.02) is None and second.poll(0.02) is None
    print(f"shares {len(first.assignment())} {len(second.assignment())}")
    print(f"inherited {sum(partition.offset for partition in second.committed(second.assignment()))}")
    second.close()
    while len(first.assignment()) < total:
        assert first.poll(0.02) is None
    print(f"revoked {len(revoked)}")
    first.close()


def copy(broker, source, target, protocol, count):
    """Copies records and their offsets in a transaction that aborts, and then in one that commits."""
    producer = Producer({"bootstrap.servers": broker, "transactional.id": source})
    producer.init_transactions()
    for outcome, end in (("aborted", producer.abort_transaction), ("committed", producer.commit_transaction)):
        reader = consumer(broker, source, protocol)
        reader.subscribe([source])
        producer.begin_transaction()
        for message in take(reader, int(count)):
            producer.produce(target, outcome.encode() + b" " + message.value(), partition=0)
        producer.flush()
        producer.send_offsets_to_transaction(reader.position(reader.assignment()), reader.consumer_group_metadata())
        end()
        print(outcome, sum(max(0, partition.offset) for partition in reader.committed(reader.assignment())))
        reader.close()

    checker = consumer(broker, target, protocol)
    checker.subscribe([target])
    for message in take(checker, int(count)):
        print(message.value().decode())
    checker.close()


def push(broker, topic, *dashboards):
    """Produces until a broker exports metrics that this client pushed, and prints their names."""
    producer = Producer({"bootstrap.servers": broker, "client.id": topic})
    http = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    names = set()
    while not names:
        producer.produce(topic, b"value")
        producer.flush()
        producer.poll(0.1)
        for dashboard in dashboards:
            with http.open(f"{dashboard}/metrics") as scrape:
                lines = scrape.read().decode().splitlines()
            names.update(line.split("{")[0] for line in lines if line.startswith("klamm_telemetry_"))
    print(*names, sep="\n")


{"share": share, "copy": copy, "push": push}[sys.argv[1]](*sys.argv[2:])
