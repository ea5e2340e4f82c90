<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="ground" tilewidth="16" tileheight="16" tilecount="8" columns="8">
 <image source="ground.png" width="128" height="16"/>
 <tile id="0" type="grass"/>
 <tile id="1" type="ramp">
  <properties>
   <property name="height" type="int" value="1"/>
  </properties>
 </tile>
 <tile id="2" type="plateau">
  <properties>
   <property name="height" type="int" value="2"/>
  </properties>
 </tile>
 <tile id="3" type="rock">
  <properties>
   <property name="blocked" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="4" type="water">
  <properties>
   <property name="water" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="5" type="marsh">
  <properties>
   <property name="speed" type="int" value="50"/>
  </properties>
 </tile>
 <tile id="6" type="thicket">
  <properties>
   <property name="blocks_sight" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="7" type="road">
  <properties>
   <property name="speed" type="int" value="130"/>
  </properties>
 </tile>
</tileset>
