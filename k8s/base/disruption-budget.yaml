# Both the ensemble and min.insync.replicas tolerate the loss of one broker.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: klamm
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: klamm
