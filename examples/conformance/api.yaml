# The management protocol of `api` in the paper on management conformance, drawn up from its Section 3.
# The text does not say how `failed` is left. Here the component is uninstalled.
initial_state: unavailable

states:
  unavailable: {}
  installed:
    requires: [ db ]
  started:
    requires: [ db ]
    offers: [ endp ]
  failed: {}

transitions:
  - { operation: install, source: unavailable, target: installed }
  - { operation: start, source: installed, target: started }
  - { operation: stop, source: started, target: installed }
  - { operation: configure, source: installed, target: installed, requires: [ db ] }
  - { operation: uninstall, source: installed, target: unavailable }
  - { operation: uninstall, source: failed, target: unavailable }

fault_handlers:
  - { source: started, target: failed }
  - { source: installed, target: failed }
