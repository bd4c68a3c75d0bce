# A third party's `api`. It can do without the database until it is started, so it conforms to api.yaml as a plug-in,
# but not exactly. Its states have other names, which never matters.
initial_state: absent

states:
  absent: {}
  ready: {}
  serving:
    requires: [ db ]
    offers: [ endp ]
  broken: {}

transitions:
  - { operation: install, source: absent, target: ready }
  - { operation: start, source: ready, target: serving }
  - { operation: stop, source: serving, target: ready }
  - { operation: configure, source: ready, target: ready, requires: [ db ] }
  - { operation: uninstall, source: ready, target: absent }
  - { operation: uninstall, source: broken, target: absent }

fault_handlers:
  - { source: serving, target: broken }
