package dev.klamm.dashboard.resources;

import java.util.List;

/** A few lines that write a record to the cluster, to be pasted. */
record Snippet(String id, String title, String language, String code) {
    private static final List<Snippet> TEMPLATES = List.of(
            new Snippet("klamm", "Klamm", "shell", """
                    echo hello | klamm produce --bootstrap-server '{servers}' {topic}
                    klamm consume --bootstrap-server '{servers}' {topic}
                    """),
            new Snippet("kcat", "kcat", "shell", """
                    echo hello | kcat -b '{servers}' -X security.protocol={protocol} -P -t {topic}
                    kcat -b '{servers}' -X security.protocol={protocol} -C -t {topic}
                    """),
            new Snippet("properties", "Properties", "properties", """
                    bootstrap.servers={servers}
                    security.protocol={protocol}
                    """),
            new Snippet("java", "Java", "java", """
                    Map<String, Object> settings = Map.of(
                            "bootstrap.servers", "{servers}",
                            "security.protocol", "{protocol}");
                    try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
                        producer.send(new ProducerRecord<>("{topic}", "hello")).get();
                    }
                    """),
            new Snippet("python", "Python", "python", """
                    from confluent_kafka import Producer

                    producer = Producer({"bootstrap.servers": "{servers}", "security.protocol": "{protocol}"})
                    producer.produce("{topic}", b"hello")
                    producer.flush()
                    """));

    static List<Snippet> all(String servers, String protocol, String topic) {
        return TEMPLATES.stream()
                .map(template -> new Snippet(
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
