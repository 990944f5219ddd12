# The same brokers on a ZooKeeper that you run. Choose this before the first start.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
patches:
  - path: statefulset.yaml
configMapGenerator:
  - name: klamm-zookeeper
    literals:
      - connect=zookeeper:2181/klamm
