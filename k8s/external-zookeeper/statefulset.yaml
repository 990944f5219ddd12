apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: klamm
spec:
  template:
    spec:
      containers:
        - name: klamm
          env:
            - name: KLAMM_ZOOKEEPER_CONNECT
              valueFrom:
                configMapKeyRef:
                  name: klamm-zookeeper
                  key: connect
            - { name: KLAMM_ZOOKEEPER_EMBEDDED_SERVERS, $patch: delete }
          ports:
            - { containerPort: 2181, $patch: delete }
            - { containerPort: 2182, $patch: delete }
            - { containerPort: 2183, $patch: delete }
