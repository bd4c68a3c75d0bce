<Definitions id="d" targetNamespace="urn:lamps" xmlns="http://docs.oasis-open.org/tosca/ns/2011/12"
    xmlns:t="urn:lamps" xmlns:other="urn:absent">
  <CapabilityType name="Power" final="yes"/>
  <CapabilityType name="Shade"/>
  <CapabilityType name="Solar"><DerivedFrom typeRef="t:Power"/></CapabilityType><!-- # warning final-type
  --><RequirementType name="Plug" requiredCapabilityType="t:Power"/>
  <RequirementType name="Hook"/>
  <NodeType name="Ring"><DerivedFrom typeRef="t:Ring"/></NodeType><!-- # error derivation-cycle
  --><NodeType name="Twin"><DerivedFrom typeRef="other:Twin"/></NodeType><!-- # error unknown-type
  --><NodeType name="Thing" abstract="yes"/>
  <NodeType name="Lamp">
    <DerivedFrom typeRef="t:Thing"/>
    <RequirementDefinitions>
      <RequirementDefinition name="plug" requirementType="t:Plug" lowerBound="3" upperBound="1"/><!-- # error invalid-range
    --></RequirementDefinitions>
  </NodeType>
  <NodeType name="Wall">
    <CapabilityDefinitions>
      <CapabilityDefinition name="power" capabilityType="t:Power"/>
      <CapabilityDefinition name="shade" capabilityType="t:Shade"/>
    </CapabilityDefinitions>
  </NodeType>
  <RelationshipType name="Cord"><ValidTarget typeRef="t:Power"/></RelationshipType>
  <ServiceTemplate id="room">
    <TopologyTemplate>
      <NodeTemplate id="thing" type="t:Thing"/><!-- # warning abstract-template
      --><NodeTemplate id="many" type="t:Wall" minInstances="4" maxInstances="2"/><!-- # error invalid-range
      --><NodeTemplate id="lamp" type="t:Lamp">
        <Requirements><Requirement id="p1" name="plug" type="t:Plug"/></Requirements>
      </NodeTemplate>
      <NodeTemplate id="torch" type="t:Lamp">
        <Requirements><Requirement id="p2" name="plug" type="t:Plug"/></Requirements>
      </NodeTemplate>
      <NodeTemplate id="hung" type="t:Lamp">
        <Requirements><Requirement id="p3" name="plug" type="t:Hook"/></Requirements><!-- # warning incompatible-refinement
      --></NodeTemplate>
      <NodeTemplate id="wall" type="t:Wall">
        <Capabilities>
          <Capability id="s1" name="shade" type="t:Shade"/>
          <Capability id="c1" name="power" type="t:Shade"/><!-- # warning incompatible-refinement
        --></Capabilities>
      </NodeTemplate>
      <NodeTemplate id="twice" type="t:Wall">
        <Capabilities>
          <Capability id="c2" name="power" type="t:Power"/>
          <Capability id="c2" name="shade" type="t:Shade"/><!-- # error duplicate-name
        --></Capabilities>
      </NodeTemplate>
      <NodeTemplate id="lamp" type="t:Wall"><!-- # error duplicate-name
        --><Capabilities><Capability id="c3" name="power" type="t:Power"/></Capabilities>
      </NodeTemplate>
      <RelationshipTemplate id="r1" type="t:Cord"><!-- # error wrong-target-capability
        --><SourceElement ref="p1"/><TargetElement ref="s1"/>
      </RelationshipTemplate>
      <RelationshipTemplate id="r2" type="t:Cord"><SourceElement ref="p2"/><TargetElement ref="c2"/></RelationshipTemplate>
    </TopologyTemplate>
  </ServiceTemplate>
</Definitions>
