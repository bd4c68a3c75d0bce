# The paper's two traits have no published definitions. These follow its listings, and refuse any other field.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: autoscalings.extend.dcc}
spec:
  group: extend.dcc
  scope: Namespaced
  names: {kind: AutoScaling, plural: autoscalings}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [maxReplicaCount, minReplicaCount, promQuery, promThreshold]
              properties:
                maxReplicaCount: {type: integer}
                minReplicaCount: {type: integer}
                promQuery: {type: string}
                promThreshold: {type: integer}
                promServer: {type: string}
                paused: {type: boolean}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: simplerollouts.extend.dcc}
spec:
  group: extend.dcc
  scope: Namespaced
  names: {kind: SimpleRollout, plural: simplerollouts}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [batch, replicas, maxUnavailable]
              properties:
                batch: {type: string}
                replicas: {type: integer}
                maxUnavailable: {type: integer}
---
# The trait of examples/route-trait.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: routes.extend.example.com}
spec:
  group: extend.example.com
  scope: Namespaced
  names: {kind: Route, plural: routes}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, required: [host], properties: {host: {type: string}, path: {type: string}}}
