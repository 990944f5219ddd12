# The same brokers with TLS on the listeners, the cluster bus and ZooKeeper. Clients log in with SCRAM-SHA-512,
# and may do what the ACLs allow them. Choose this before the first start. docs/kubernetes.md has the steps, and creates:
#
#   klamm-tls            broker.pem: a PKCS#8 key and its certificate for *.klamm-brokers.NAMESPACE.svc.cluster.local
#                        and for the bootstrap name; ca.pem: its authority, which signs nothing else
#   klamm-broker-login   password: that of the inter-broker user, "broker"
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
patches:
  - path: statefulset.yaml
