apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: klamm
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: klamm
  policyTypes: [Ingress]
  ingress:
    # Replication, the cluster bus and ZooKeeper are for brokers alone.
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: klamm
    # Clients and Prometheus: pods of this namespace, and of those with the label.
    - from:
        - podSelector: {}
        - namespaceSelector:
            matchLabels:
              klamm-access: "true"
      ports:
        - port: clients
        - port: http
