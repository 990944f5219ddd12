# The same brokers with TLS on the listeners, the cluster bus and ZooKeeper. Clients log in with SCRAM-SHA-512.
# Choose this before the first start, and create these secrets:
#
#   klamm-tls            broker.pem: a PKCS#8 key and its certificate for *.klamm-brokers.NAMESPACE.svc.cluster.local
#                        and for the name at which clients start; ca.pem: its authority, which signs nothing else
#   klamm-broker-login   password: that of the user "broker", who can then create the others with `klamm users`
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
patches:
  - path: statefulset.yaml
