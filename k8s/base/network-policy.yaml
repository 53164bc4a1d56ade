# Rollseal takes HTTP and looks names up. Whatever adds the store opens the way to it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: rollseal
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: rollseal}
  policyTypes: [Ingress, Egress]
  ingress:
    # Whoever is let in can name the caller's address, so list only the namespaces of your ingress
    # controller and your Prometheus.
    - from:
        - namespaceSelector:
            matchExpressions:
              - key: kubernetes.io/metadata.name
                operator: In
                values: [ingress-nginx, traefik, kube-system, monitoring]
      ports:
        - {port: 8000, protocol: TCP}
  egress:
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
