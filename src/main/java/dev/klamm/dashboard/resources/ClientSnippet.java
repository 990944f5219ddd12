package dev.klamm.dashboard.resources;

import java.util.List;

/** A few lines that write a record to the cluster, to be pasted. */
record ClientSnippet(String id, String title, String language, String code) {
    private static final List<ClientSnippet> TEMPLATES = List.of(
            new ClientSnippet("klamm", "Klamm", "shell", """
                    echo hello | klamm produce --bootstrap-server '{servers}' {topic}
                    klamm consume --bootstrap-server '{servers}' {topic}
                    """),
            new ClientSnippet("kcat", "kcat", "shell", """
                    echo hello | kcat -b '{servers}' -X security.protocol={protocol} -P -t {topic}
                    kcat -b '{servers}' -X security.protocol={protocol} -C -t {topic}
                    """),
            new ClientSnippet("properties", "Properties", "properties", """
                    bootstrap.servers={servers}
                    security.protocol={protocol}
                    """),
            new ClientSnippet("java", "Java", "java", """
                    Map<String, Object> settings = Map.of(
                            "bootstrap.servers", "{servers}",
                            "security.protocol", "{protocol}");
                    try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
                        producer.send(new ProducerRecord<>("{topic}", "hello")).get();
                    }
                    """),
            new ClientSnippet("python", "Python", "python", """
                    from confluent_kafka import Producer

                    producer = Producer({"bootstrap.servers": "{servers}", "security.protocol": "{protocol}"})
                    producer.produce("{topic}", b"hello")
                    producer.flush()
                    """));

    static List<ClientSnippet> all(String servers, String protocol, String topic) {
        return TEMPLATES.stream()
                .map(template -> new ClientSnippet(
                        template.id,
                        template.title,
                        template.language,
                        template.code
                                .replace("{servers}", servers)
                                .replace("{protocol}", protocol)
                                .replace("{topic}", topic)))
                .toList();
    }
}
