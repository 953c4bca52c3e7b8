apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: allow-web
  namespace: research
spec:
  egress:
  - to:
    - ipBlock:
        cidr: "0.0.0.0/0"
        except:
        - "169.254.169.254/32"
        - "169.254.170.23/32"
  - to:
    - ipBlock:
        cidr: "169.254.169.254/32"
    ports:
    - protocol: UDP
      port: 53
    - protocol: TCP
      port: 53
