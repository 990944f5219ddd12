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
            - name: BROKER_PASSWORD
              valueFrom:
                secretKeyRef:
                  name: klamm-broker-login
                  key: password
            - name: KLAMM_SASL_JAAS_CONFIG
              value: >-
                org.apache.kafka.common.security.scram.ScramLoginModule required
                username="broker" password="$(BROKER_PASSWORD)";
            - { name: KLAMM_SASL_ENABLED_MECHANISMS, value: SCRAM-SHA-512 }
            - { name: KLAMM_AUTHORIZER_CLASS_NAME, value: kafka.security.authorizer.AclAuthorizer }
            # "admin" is also the name of the dashboard's own login.
            - { name: KLAMM_SUPER_USERS, value: "User:broker;User:admin" }
            - { name: KLAMM_CONNECTIONS_MAX_REAUTH_MS, value: "3600000" }
            - { name: KLAMM_LISTENER_SECURITY_PROTOCOL_MAP, value: "CLIENTS:SASL_SSL,BROKERS:SASL_SSL" }
            - { name: KLAMM_SSL_KEYSTORE_TYPE, value: PEM }
            - { name: KLAMM_SSL_KEYSTORE_LOCATION, value: /etc/klamm/tls/broker.pem }
            - { name: KLAMM_SSL_TRUSTSTORE_TYPE, value: PEM }
            - { name: KLAMM_SSL_TRUSTSTORE_LOCATION, value: /etc/klamm/tls/ca.pem }
            - { name: KLAMM_ZOOKEEPER_SSL_CLIENT_ENABLE, value: "true" }
            - { name: KLAMM_ZOOKEEPER_SSL_KEYSTORE_LOCATION, value: /etc/klamm/tls/broker.pem }
            - { name: KLAMM_ZOOKEEPER_SSL_TRUSTSTORE_LOCATION, value: /etc/klamm/tls/ca.pem }
          volumeMounts:
            - { name: tls, mountPath: /etc/klamm/tls, readOnly: true }
      volumes:
        - name: tls
          secret: { secretName: klamm-tls }
