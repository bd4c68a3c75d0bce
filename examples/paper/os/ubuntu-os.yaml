tosca_definitions_version: tosca_simple_yaml_1_3

metadata:
  template_name: UbuntuOS

description: >-
  It matches OS at the white-box level, given synonyms.dl: DiskSpace is the inner DiskSize, and InstallPkg is the plan
  Retrieve, Download, Install.

imports:
  - types.yaml

topology_template:
  node_templates:
    vm:
      type: VMWare
      properties:
        DiskSize: 40 GB
    ubuntu:
      type: Ubuntu
      requirements:
        - dependency: vm

  workflows:
    start: { implementation: start.sh }
    shutdown: { implementation: shutdown.sh }
    retrieve:
      inputs: { pkgName: { type: string } }
      outputs: { url: { type: string } }
      implementation: retrieve.sh
    download:
      inputs: { url: { type: string } }
      outputs: { sourcePath: { type: string } }
      implementation: download.sh
    install:
      inputs: { sourcePath: { type: string } }
      outputs: { installed: { type: boolean } }
      implementation: install.sh

  substitution_mappings:
    node_type: tosca.nodes.Root
    capabilities:
      SWContainer: [ ubuntu, software ]
    interfaces:
      U:
        Start: start
        Shutdown: shutdown
        Retrieve: retrieve
        Download: download
        Install: install
